import type { Preferences, Project, Task } from "../api/types";
import { byId, embeddedJson, find } from "../dom/elements";
import { ClassPicker } from "../keys/classes";
import { bindKeys, keyHelp } from "../keys/table";
import { Player } from "../player/player";
import { PreferencePanel } from "../player/preferences";
import { showTransport, transportKeys } from "../player/transport";
import { Timeline } from "../timeline/timeline";
import { Flow } from "./flow";
import { Guidelines } from "./guidelines";
import { editorKeys } from "./keys";
import { Marking } from "./marking";
import { say } from "./messages";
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
const preferences = new PreferencePanel(boot.preferences, player, say);
const sheet = new Sheet();
const marking = new Marking(sheet, player, project, preferences.values);
const picker = new ClassPicker(byId("classes"), project.classes, marking.beginPick);
const flow = new Flow(project, boot.user_id, sheet, player, marking);
const guidelines = new Guidelines(project);
new View(project, sheet, player, marking, timeline, picker);
showTransport(player);

const keys = [
  ...editorKeys({ project, sheet, marking, picker, flow, guidelines, preferences }),
  ...transportKeys(player, timeline),
];
bindKeys(keys);
find("#help .key-help", HTMLElement).prepend(...keyHelp(keys));

void flow.open(boot.task);
