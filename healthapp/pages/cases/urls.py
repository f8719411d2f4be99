from django.urls import path

from healthapp.pages.cases import (
    cases,
    catalogue,
    entering,
    identifying,
    photographs,
    search,
    sheets,
)

urlpatterns = [
    path("cases/", cases.CaseList.as_view(), name="case-list"),
    path("cases/add/", entering.CaseCreate.as_view(), name="case-create"),
    path("cases/identify/", identifying.Identify.as_view(), name="case-identify"),
    path("cases/import/", sheets.CaseImport.as_view(), name="case-import"),
    path("cases/export/<slug:extension>/", sheets.export, name="case-export"),
    path("cases/confirm/", cases.ConfirmMany.as_view(), name="case-confirm-many"),
    path("cases/<int:pk>/", cases.CaseDetail.as_view(), name="case-detail"),
    path("cases/<int:pk>/edit/", entering.CaseEdit.as_view(), name="case-edit"),
    path("cases/<int:pk>/confirm/", cases.confirm, name="case-confirm"),
    path("cases/<int:pk>/retire/", cases.CaseRetire.as_view(), name="case-retire"),
    path("cases/photographs/<int:pk>/", photographs.shown, name="photograph-image"),
    path(
        "cases/photographs/<int:pk>/original/",
        photographs.original,
        name="photograph-original",
    ),
    path(
        "cases/photographs/<int:pk>/remove/",
        photographs.PhotographRemove.as_view(),
        name="photograph-remove",
    ),
    path("cases/catalogue/", catalogue.Catalogue.as_view(), name="feature-list"),
    path("cases/features/add/", catalogue.FeatureAdd.as_view(), name="feature-create"),
    path("cases/features/<int:pk>/", catalogue.FeatureEdit.as_view(), name="feature-edit"),
    path("cases/modes/add/", catalogue.ModeAdd.as_view(), name="mode-create"),
    path("cases/modes/<int:pk>/", catalogue.ModeEdit.as_view(), name="mode-edit"),
    path("search/", search.Search.as_view(), name="search"),
    path("search/logbooks/", sheets.LogbookList.as_view(), name="logbook-list"),
    path("search/logbooks/import/", sheets.LogbookImport.as_view(), name="logbook-import"),
    path(
        "search/logbooks/<int:pk>/withdraw/",
        sheets.LogbookWithdraw.as_view(),
        name="logbook-withdraw",
    ),
]
