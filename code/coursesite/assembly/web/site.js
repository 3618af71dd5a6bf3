// What every page and deck adds to Quarto's own scripts.

import { watchProgress } from "../../labs/web/progress.js";
import { improveDeck } from "./deck.js";
import { withContent } from "./dom.js";
import { improveNotes } from "./notes.js";
import { watchScrollers } from "./scrollers.js";
import { markCurrentWeek, offerSubscriptions } from "./timetable.js";

withContent(markCurrentWeek);
withContent(offerSubscriptions);
withContent(watchScrollers);
watchProgress();
if (document.querySelector(".reveal > .slides")) improveDeck();
else improveNotes();
