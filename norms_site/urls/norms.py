from django.urls import include, path

from norms.views import browsing, people, project_settings

in_project = [
    path("concepts/", browsing.concepts, name="concepts"),
    path("concepts/<int:pk>/", browsing.concept, name="concept"),
    path("features/", browsing.features, name="features"),
    path("features/<int:pk>/", browsing.feature, name="feature"),
    path("history/", browsing.history, name="history"),
    path("people/", people.people, name="people"),
    path("people/<int:pk>/", people.change_member, name="change-member"),
    path("people/<int:pk>/password/", people.password_link, name="password-link"),
    path("invitations/<int:pk>/withdraw/", people.withdraw_invitation, name="withdraw-invitation"),
    path("settings/", project_settings.project_settings, name="project-settings"),
    path("settings/delete/", project_settings.delete, name="delete-project"),
]
urlpatterns = [path("p/<slug:slug>/", include(in_project))]
