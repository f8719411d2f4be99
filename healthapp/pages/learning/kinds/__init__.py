"""What a kind of model adds to its pages: `context(request, version)` and `urlpatterns`."""
