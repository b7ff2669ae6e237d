import { ScalebedError } from "../../model/errors";

/** A source cannot supply a tool now, so the next one may be tried. A tool that is wrong is never this. */
export class UnavailableError extends ScalebedError {}
