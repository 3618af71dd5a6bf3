// The script of a widget's frame.

import "./sliders.js";
import "./socket.js";
import "./transfers.js";

// A data frame draws itself beside the first picture's table, which would otherwise stay.
$(document).on("shiny:value shiny:error", "shiny-data-frame", ({ target }) => $(target).children("table").remove());
