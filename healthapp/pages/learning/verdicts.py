"""One verdict, among those that came before it."""

from typing import Any

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.learning.fusion import opinions
from healthapp.learning.verdicts import standing
from healthapp.pages.learning import figures
from healthapp.pages.shared.views import Page

_SHOWN = 400


@requires(Right.VIEW)
class VerdictDetail(Page):
    queryset = standing().select_related("component")
    title, template_name = "{object.model} {object.component}", "learning/verdict.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        verdict = self.object
        alongside = opinions(standing().filter(observation=verdict.observation_id))
        return super().get_context_data(
            opinion=next(each for each in alongside if verdict in each.verdicts),
            figure=figures.over_time(verdict, _SHOWN),
            **context,
        )
