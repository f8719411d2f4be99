from healthapp.topics import gather_urlpatterns

urlpatterns = gather_urlpatterns("healthapp.pages")
