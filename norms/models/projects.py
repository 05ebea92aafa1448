import secrets

from django.contrib.auth.models import User
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Role(models.IntegerChoices):
    """Each role may do all that the ones below it may."""

    PARTICIPANT = 1
    RESEARCHER = 2
    ADMIN = 3


class Goal(models.TextChoices):
    """What a lab wants of a project. Overview shows the path to it."""

    EXTEND = "extend", "More words like your norms"
    FROM_NOTHING = "from nothing", "Norms from nothing"
    MATRIX = "matrix", "A complete matrix for a stimulus set"
    PREDICTIONS = "predictions", "Predictions only"


class Project(models.Model):
    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=110, unique=True)
    description = models.TextField(blank=True, max_length=5000)
    citation = models.TextField(blank=True, max_length=5000, help_text="How others should cite these norms.")
    terms = models.TextField(blank=True, max_length=5000, help_text="What others may do with them.")
    is_demo = models.BooleanField(default=False)
    goal = models.CharField(max_length=20, choices=Goal, blank=True, default="", db_default="")
    # Whose word frequencies the concepts get. Empty for the language of the study's design.
    frequency_language = models.CharField(max_length=10, blank=True, default="", db_default="")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"), name="project_name_once", violation_error_message="Another project has this name."
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.slug])


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="member_once")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def usable(self) -> "InvitationQuerySet":
        return self.filter(withdrawn=False, uses_left__gt=0, expires_at__gt=timezone.now())


class Invitation(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role)
    token = models.CharField(max_length=50, unique=True, default=new_token)
    uses_left = models.PositiveIntegerField(default=1)
    expires_at = models.DateTimeField()
    withdrawn = models.BooleanField(default=False)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    #: People who were removed or demoted after the link was made. It must not give them their role back.
    closed_to = models.ManyToManyField(User, related_name="closed_invitations")

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.get_role_display().lower()} invitation to {self.project}"

    def get_absolute_url(self) -> str:
        return reverse("join", args=[self.token])


class Event(models.Model):
    """A line of the project's history. With no user, the command line or the site itself did it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.text


class ApiToken(models.Model):
    """Lets a script act as its user. The token itself is shown once, and only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "norms_site_apitoken"
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name
