from django.urls import path

from healthapp.pages.vibration import bearings, captures, labelling, settings

urlpatterns = [
    path("vibration/", captures.CaptureList.as_view(), name="capture-list"),
    path("vibration/<int:pk>/", captures.CaptureDetail.as_view(), name="capture-detail"),
    path("vibration/<int:pk>/correct/", settings.Correct.as_view(), name="capture-correct"),
    path("vibration/files/<int:pk>/", settings.Answer.as_view(), name="capture-answer"),
    path("vibration/bearings/", bearings.BearingList.as_view(), name="bearing-list"),
    path("vibration/bearings/add/", bearings.BearingCreate.as_view(), name="bearing-create"),
    path("vibration/bearings/<int:pk>/", bearings.BearingEdit.as_view(), name="bearing-edit"),
    path("vibration/label/", labelling.Labelling.as_view(), name="labelling"),
    path("vibration/label/<int:pk>/", labelling.give_label, name="labelling-give"),
    path("vibration/model/", labelling.ModelCreate.as_view(), name="capture-model-create"),
]
