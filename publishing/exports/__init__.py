"""Everything that goes out. The pages, the commands and the API all call `export_project`."""

from publishing.exports.formats import FORMATS, Export, export_project, preview_export
from publishing.exports.options import ExportOptions

__all__ = ["FORMATS", "Export", "ExportOptions", "export_project", "preview_export"]
