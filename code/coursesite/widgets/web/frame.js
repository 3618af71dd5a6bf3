// The script of a widget's frame.

import "./sliders.js";
import "./socket.js";
import "./transfers.js";
