import type { Preferences, Project } from "../api/types";
import { byId, embeddedJson, find } from "../dom/elements";
import { bindKeys, keyHelp } from "../keys/table";
import { Guidelines } from "../panels/guidelines";
import { panelKeys } from "../panels/keys";
import { PreferencePanel } from "../panels/preferences";
import { Player } from "../player/player";
import { showTransport, transportKeys } from "../player/transport";
import { Timeline } from "../timeline/timeline";
import { Desk } from "./desk";
import { Flow } from "./flow";
import { lookingKeys, rulingKeys } from "./keys";
import { Names } from "./names";
import { Oversight } from "./oversight";
import { Queue } from "./queue";
import { Scores } from "./scores";
import { Selecting } from "./selecting";
import type { Review } from "./types";
import { View } from "./view";
import { Words } from "./words";

interface Boot {
  project: Project;
  preferences: Preferences;
  may_rule: boolean;
  /** Absent on the page of the queue. */
  review?: Review;
}

const boot = embeddedJson("boot") as Boot;
const { project } = boot;

const player = new Player(byId("stage"));
const timeline = new Timeline(byId("timeline"), player);
const preferences = new PreferencePanel(boot.preferences, player);
const desk = new Desk(project, player, timeline);
const queue = boot.review ? null : new Queue(project.id, location.search, () => desk.changed());
const words = new Words(project.classes);
const names = new Names();
const scores = new Scores(desk, words);
const selecting = new Selecting(desk);
const flow = new Flow(desk, words, queue);
const guidelines = new Guidelines(project);
const oversight = boot.may_rule ? new Oversight(desk, flow, names, guidelines) : null;
showTransport(player);

const parts = { desk, flow, selecting, names, scores };
const keys = [
  ...(oversight ? [...rulingKeys(parts), ...oversight.bindings] : []),
  ...lookingKeys(parts),
  ...panelKeys(guidelines, preferences, {
    group: "Select",
    does: "Put the edges back, or deselect",
    run: () => selecting.cancel(),
  }),
  ...transportKeys(player, timeline),
];
bindKeys(keys);
find("#help .key-help", HTMLElement).prepend(...keyHelp(keys));
byId("look-again").onclick = () => flow.openQueue();

new View({
  desk,
  timeline,
  selecting,
  words,
  names,
  scores,
  queue,
  notes: { goTo: (at_ms) => flow.goTo(at_ms), answer: (note) => oversight?.answer(note) },
  canUndo: () => flow.canUndo,
  undo: boot.may_rule ? (ids, stretch) => flow.undoDecision(ids, stretch) : undefined,
});

if (boot.review) void flow.openVideo(boot.review, new URLSearchParams(location.search));
else flow.openQueue();
