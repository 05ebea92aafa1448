from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render

from modelling.language_model import site_settings
from modelling.language_model.forms import LanguageModelForm
from modelling.models import LanguageModel
from norms.access import Request
from norms.models import Project


def language_model(request: Request) -> HttpResponse:
    site_settings.check_site_admin(request.user)
    settings = LanguageModel.of_site()
    form = LanguageModelForm(request.POST if request.method == "POST" else None, initial=model_to_dict(settings))
    project = Project.objects.filter(slug=request.GET.get("project", "").replace("\0", "")).first()
    if form.is_valid():
        site_settings.set_language_model(by=request.user, **form.cleaned_data)
        messages.success(request, "Saved." if form.cleaned_data["address"] else "The language model is off.")
        return redirect("suggestions", project.slug) if project else redirect("language-model")
    context = {"form": form, "back": project, "has_key": site_settings.has_key(), "key": site_settings.KEY_VARIABLE}
    return render(request, "language_model/settings.html", context)
