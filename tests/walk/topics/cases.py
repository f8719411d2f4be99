from healthapp.cases import cases, logbooks, photographs
from healthapp.cases.models import FailureMode, Feature
from healthapp.health.models import Alert
from tests.fixtures.cases import photograph_file
from tests.walk.world import Visit


def visits(world):
    pictures = photographs.read_pictures([photograph_file()])
    case = cases.enter_case(world.analyst, {"Beach marks": True}, pictures)
    photograph, feature = case.photographs.get(), Feature.objects.first()
    mode = FailureMode.objects.first()
    logbook = logbooks.import_logbook(world.analyst, "log.csv", b"Problem,Action\nLeak,Sealed\n")
    alert = Alert.objects.create(component=world.component, condition="limit:cases:", zone="notify")

    def each(role, record, *names, write=None):
        arguments = {"pk": record.pk} if record else {}
        return {name: Visit(role, write=write, **arguments) for name in names}

    return {
        **each("analyst", None, "case-list", "case-create", "case-identify", "case-import"),
        **each("analyst", None, "feature-list", "feature-create", "mode-create"),
        **each("analyst", None, "logbook-list", "logbook-import"),
        **each("analyst", case, "case-detail", "case-edit"),
        **each("manager", case, "case-confirm", "case-retire"),
        **each("manager", None, "case-confirm-many", "api:cases-confirm-many"),
        **each("manager", feature, "feature-edit", "api:features-confirm"),
        **each("manager", mode, "mode-edit", "api:failure-modes-confirm"),
        **each("analyst", photograph, "photograph-image", "photograph-remove"),
        **each("analyst", photograph, "api:photographs-detail"),
        **each("manager", photograph, "photograph-original", "api:photographs-original"),
        **each("manager", logbook, "logbook-withdraw", "api:logbooks-withdraw"),
        **each("analyst", logbook, "api:logbooks-detail"),
        **each("analyst", None, "api:cases-list", "api:cases-identify", "api:cases-import"),
        **each("analyst", None, "api:cases-export", "api:cases-blank", "api:logbooks-list"),
        **each("analyst", None, "api:features-list", "api:failure-modes-list"),
        **each("analyst", case, "api:cases-detail", "api:cases-add-photographs"),
        **each("manager", case, "api:cases-confirm", "api:cases-retire", "api:cases-restore"),
        **each("analyst", feature, "api:features-detail", write="manager"),
        **each("analyst", mode, "api:failure-modes-detail", write="manager"),
        **each("analyst", alert, "api:alerts-similar"),
        "case-export": Visit("analyst", extension="csv"),
        "search": Visit("analyst", query="q=leak"),
        "api:search-list": Visit("analyst", query="q=leak"),
    }
