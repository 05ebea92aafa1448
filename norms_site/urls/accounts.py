from django.urls import path

from norms.views import accounts, home

urlpatterns = [
    path("", home.home, name="home"),
    path("start/", home.landing, name="landing"),
    path("healthz", home.health, name="health"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-out/", accounts.sign_out, name="sign-out"),
    path("account/", accounts.account, name="account"),
    path("password/<uidb64>/<token>/", accounts.set_password, name="set-password"),
    path("join/<slug:token>/", accounts.join, name="join"),
]
