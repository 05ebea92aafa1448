from typing import Any

from django import forms

from annotation.offline.exporting import MAX_WORDS
from annotation.offline.packaging import Host
from annotation.tasks.listing.words import MAX_LISTERS


class ExportForm(forms.Form):
    words = forms.IntegerField(
        label="Words to export", min_value=1, max_value=MAX_WORDS, help_text="The rest wait for a later export."
    )
    people_each = forms.IntegerField(
        label="People for each list",
        min_value=1,
        max_value=MAX_LISTERS,
        help_text="It starts at the number that most of these words still need.",
    )


class DownloadForm(forms.Form):
    """It has only the fields that its host needs."""

    datapipe_id = forms.RegexField(
        r"\A[A-Za-z0-9]{6,40}\Z",
        strip=True,
        label="DataPipe’s experiment ID",
        error_messages={
            "invalid": "This is a dozen letters and digits: copy it from the experiment’s page on DataPipe."
        },
    )
    picture_address = forms.URLField(
        label="Address of the pictures’ folder",
        max_length=500,
        assume_scheme="https",
        help_text="Qualtrics shows pictures from your web space, such as https://lab.example.edu/study/pictures/.",
    )

    def __init__(self, data: Any, host: str, has_pictures: bool) -> None:
        super().__init__(data)
        if host != Host.DATAPIPE:
            del self.fields["datapipe_id"]
        if host != Host.QUALTRICS or not has_pictures:
            del self.fields["picture_address"]
