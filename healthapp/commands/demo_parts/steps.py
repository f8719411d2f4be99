"""Steps shared by the parts of the demo that learn a model from components on trial."""

from django.db.models import QuerySet

from healthapp.accounts.models import User
from healthapp.fleet.components import change_component
from healthapp.fleet.models import Component
from healthapp.jobs.running import run_pending
from healthapp.learning import approvals, versions
from healthapp.learning.models import Model


def learn(manager: User, model: Model) -> None:
    version = versions.train(manager, model)
    run_pending()
    approvals.approve(manager, version)


def put_away(manager: User, tested: QuerySet[Component]) -> None:
    """Their rows stay for training, and they no longer ask for anyone's attention."""
    for component in tested:
        change_component(manager, component, retired=True)
