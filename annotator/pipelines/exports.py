"""Every export, by the name that the page, the API and the command know it by."""

from annotator.pipelines import label_exports as labels
from annotator.pipelines.build_exports import BUILD_FORMATS
from annotator.pipelines.streams import Format

FORMATS = {
    "table": Format("Annotation table", "One row an instance, with its support.", labels.table),
    "paper": Format("The paper's table", "Whole seconds, with the end included.", labels.paper),
    "marks": Format("Marks", "The ballots that count, one row a mark.", labels.marks),
    "ballots": Format("Every ballot", "With revisions, and those not counted.", labels.ballots),
    "videos": Format("Videos", "Each video's group, length and size.", labels.videos),
    "xlsx": Format("Workbook", "The table, the marks and the videos.", labels.xlsx, ".xlsx"),
    "elan": Format("ELAN", "A file for each video, a tier for each labeller.", labels.elan, ".zip"),
    "activitynet": Format("ActivityNet", "The table as ground truth.", labels.activitynet, ".json"),
    "kinetics": Format("Kinetics", "The table in whole seconds.", labels.kinetics),
    **{name: form.of_latest for name, form in BUILD_FORMATS.items()},
}
