from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from annotation.exporting import FORMATS, export_project
from norms.access import Request, requires
from norms.models import Project, Role


@requires(Role.RESEARCHER)
def export(request: Request, project: Project) -> HttpResponse:
    return render(request, "exporting/export.html", {"formats": FORMATS})


@requires(Role.RESEARCHER)
def download(request: Request, project: Project, format: str) -> StreamingHttpResponse:
    name, content_type, chunks = export_project(project, format)
    return StreamingHttpResponse(
        chunks, content_type, headers={"Content-Disposition": content_disposition_header(True, name)}
    )
