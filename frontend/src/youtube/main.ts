import { helpTicking } from "../library/ticks";

helpTicking();
