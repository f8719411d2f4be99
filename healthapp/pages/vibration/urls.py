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
    path("vibration/label/", labelling.label_captures, name="captures-label"),
    path("vibration/<int:pk>/label/", labelling.label_capture, name="capture-label"),
]
