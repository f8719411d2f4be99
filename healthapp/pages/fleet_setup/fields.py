"""Form fields that the set-up pages share."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString


class Suggesting(forms.TextInput):
    """Takes any text, and offers the usual values."""

    def __init__(self, suggestions: Iterable[str]) -> None:
        super().__init__({"autocomplete": "off"})
        self.suggestions = list(suggestions)

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        options = format_html_join("", '<option value="{}">', zip(self.suggestions))
        box = super().render(name, value, {**(attrs or {}), "list": f"{name}-usual"}, renderer)
        return format_html('{}<datalist id="{}-usual">{}</datalist>', box, name, options)


class WordsField(forms.CharField):
    """A list, typed with commas between."""

    def clean(self, value: Any) -> list[str]:
        words = (word.strip() for word in super().clean(value).split(","))
        return [word for word in words if word]
