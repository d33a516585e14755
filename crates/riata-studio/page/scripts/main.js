import { showCall } from "studio/call.js";
import { showHeading } from "studio/heading.js";
import { showPaths } from "studio/paths.js";
import { showPredictions } from "studio/predictions.js";
import { showRace } from "studio/race.js";
import { showSlider } from "studio/slider.js";
import { showTable } from "studio/table.js";
import { showThreshold } from "studio/threshold.js";
import { showValidation } from "studio/validation.js";

showHeading();
showSlider();
showPaths();
showTable();
showThreshold();
showValidation();
showPredictions();
showCall();
showRace();
