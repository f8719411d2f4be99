from django.urls import path

from healthapp.pages.learning import labelling, models, verdicts, versions
from healthapp.topics import gather_urlpatterns

urlpatterns = [
    path("models/", models.ModelList.as_view(), name="model-list"),
    path("models/add/", models.ModelCreate.as_view(), name="model-create"),
    path("models/import/", versions.ModelImport.as_view(), name="model-import"),
    path("models/<int:pk>/", models.ModelDetail.as_view(), name="model-detail"),
    path("models/<int:pk>/edit/", models.ModelEdit.as_view(), name="model-edit"),
    path("models/<int:pk>/label/", labelling.ModelLabel.as_view(), name="model-label"),
    path("models/<int:pk>/failures/", models.ModelFailures.as_view(), name="model-failures"),
    path("models/<int:pk>/train/", versions.ModelTrain.as_view(), name="model-train"),
    path("models/<int:pk>/judge/", models.ModelJudgeEarlier.as_view(), name="model-judge"),
    path("models/<int:pk>/withdraw/", models.ModelWithdraw.as_view(), name="model-withdraw"),
    path("models/<int:pk>/retire/", models.ModelRetire.as_view(), name="model-retire"),
    path("models/versions/<int:pk>/", versions.VersionDetail.as_view(), name="version-detail"),
    path(
        "models/versions/<int:pk>/approve/",
        versions.VersionApprove.as_view(),
        name="version-approve",
    ),
    path(
        "models/versions/<int:pk>/cancel/", versions.VersionCancel.as_view(), name="version-cancel"
    ),
    path("models/versions/<int:pk>/export/", versions.version_export, name="version-export"),
    path("models/verdicts/<int:pk>/", verdicts.VerdictDetail.as_view(), name="verdict-detail"),
    *gather_urlpatterns("healthapp.pages.learning.kinds"),
]
