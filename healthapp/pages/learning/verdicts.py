"""One verdict, among those that came before it."""

from typing import Any

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.learning.fusion import opinions
from healthapp.learning.verdicts import standing
from healthapp.pages.learning import figures
from healthapp.pages.shared.links import url_of
from healthapp.pages.shared.views import Page

_SHOWN = 400


@requires(Right.VIEW)
class VerdictDetail(Page):
    queryset = standing().select_related("component")
    title, template_name = "{object.model} {object.component}", "learning/verdict.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        verdict = self.object
        alongside = opinions(standing().filter(observation=verdict.observation_id))
        own = standing().filter(component=verdict.component_id, model=verdict.model_id)
        earlier = list(
            own.select_related(None)
            .select_related("observation")
            .defer(None)
            .only("beliefs", "value", "low", "high", "observation__time", "observation__cycle")[
                :_SHOWN
            ]
        )[::-1]
        figure = figures.history(earlier, verdict.version)
        links = [url_of(each) for each in earlier]
        for trace in figure["data"]:
            trace["customdata"] = links
        return super().get_context_data(
            opinion=next(each for each in alongside if verdict in each.verdicts),
            figure=figure if len(earlier) > 1 else None,
            **context,
        )
