from django.urls import include, path

from annotation.audits import views

routes = [
    path("audit/", views.audit, name="audit"),
    path("audit/judge/", views.judge_audit, name="judge-audit"),
    path("second/", views.second_coder, name="second-coder"),
    path("second/<int:pk>/", views.judge, name="code-blind"),
]
urlpatterns = [path("p/<slug:slug>/coding/", include(routes))]
