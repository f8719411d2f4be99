from django.urls import path

from healthapp.pages.uploads import questions, readings, views

urlpatterns = [
    path("uploads/", views.UploadList.as_view(), name="upload-list"),
    path("uploads/new/", views.UploadCreate.as_view(), name="upload-create"),
    path("uploads/<int:pk>/", views.UploadDetail.as_view(), name="upload-detail"),
    path("uploads/<int:pk>/withdraw/", views.Withdraw.as_view(), name="upload-withdraw"),
    path("uploads/<int:pk>/reassign/", views.Reassign.as_view(), name="upload-reassign"),
    path("uploads/files/<int:pk>/original/", views.original, name="file-original"),
    path("uploads/files/<int:pk>/answer/", questions.Answer.as_view(), name="file-answer"),
    path("uploads/files/<int:pk>/leave-out/", questions.LeaveOut.as_view(), name="file-leave-out"),
    path("uploads/mappings/", questions.MappingList.as_view(), name="mapping-list"),
    path("uploads/mappings/<int:pk>/forget/", questions.Forget.as_view(), name="mapping-forget"),
    path("components/<int:pk>/readings/", readings.Readings.as_view(), name="component-readings"),
]
