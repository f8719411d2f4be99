"""Writing a belief rule base, and reading what training made of it."""

from django.urls import path

from healthapp.pages.learning.kinds.belief_rules.reading import context
from healthapp.pages.learning.kinds.belief_rules.writing import WriteRules

__all__ = ["context", "urlpatterns"]

urlpatterns = [path("models/<int:pk>/beliefs/", WriteRules.as_view(), name="belief_rules-write")]
