import type { Preferences, Project, Task } from "../api/types";
import { byId, embeddedJson, find } from "../dom/elements";
import { ClassPicker } from "../keys/classes";
import { bindKeys, keyHelp } from "../keys/table";
import { Guidelines } from "../panels/guidelines";
import { panelKeys } from "../panels/keys";
import { PreferencePanel } from "../panels/preferences";
import { Player } from "../player/player";
import { showTransport, transportKeys } from "../player/transport";
import { Timeline } from "../timeline/timeline";
import { Flow } from "./flow";
import { editorKeys } from "./keys";
import { Marking } from "./marking";
import { Sheet } from "./sheet";
import { View } from "./view";

interface Boot {
  project: Project;
  task: Task;
  preferences: Preferences;
  user_id: number;
}

const boot = embeddedJson("boot") as Boot;
const { project } = boot;

const player = new Player(byId("stage"));
const timeline = new Timeline(byId("timeline"), player);
const preferences = new PreferencePanel(boot.preferences, player);
const sheet = new Sheet();
const marking = new Marking(sheet, player, project, preferences.values);
const picker = new ClassPicker(byId("classes"), project.classes, marking.beginPick);
const flow = new Flow(project, boot.user_id, sheet, player, marking);
const guidelines = new Guidelines(project);
new View(project, sheet, player, marking, timeline, picker);
showTransport(player);

const keys = [
  ...editorKeys({ project, sheet, marking, picker, flow }),
  ...panelKeys(guidelines, preferences, {
    group: "Mark",
    does: "Drop the open mark, or deselect",
    run: () => marking.cancel(),
  }),
  ...transportKeys(player, timeline),
];
bindKeys(keys);
find("#help .key-help", HTMLElement).prepend(...keyHelp(keys));

void flow.open(boot.task);
