from django.urls import path

from healthapp.pages.flights import views

urlpatterns = [
    path("flights/", views.RecordingList.as_view(), name="recording-list"),
    path("flights/<int:pk>/", views.RecordingDetail.as_view(), name="recording-detail"),
    path("flights/<int:pk>/zoom/", views.zoomed_lines, name="recording-zoom"),
]
