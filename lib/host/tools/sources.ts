// The ways in which a binary, or a folder of manifests, gets onto this machine.
import { ScalebedError } from "../../model/errors";

interface Named {
  name: string;
  version: string;
}

/** A file that the makers publish: a binary itself, or a gzipped tar. */
export interface Release extends Named {
  type: "download";
  /** Such as `linux-amd64`. */
  platform: string;
  url: string;
  /** Where the makers list the file's checksum, in the order to try. Only read when it has no pin. */
  checksumUrls: string[];
  /** Of an archive: the files or folders to keep, below its top folder if it has one. */
  unpack?: { strip: number; keep: string[]; into: "bin" | "." };
}

/** A folder of a repository at a tag. GitHub's archives vary, so its pin is of the folder's content. */
export interface RepositoryFolder extends Named {
  type: "repository";
  url: string;
  folder: string;
}

/** One file of a container image. */
export interface ImageFile extends Named {
  type: "image";
  platform: string;
  /** With its tag. */
  image: string;
  file: string;
}

export interface CondaPackage extends Named {
  type: "conda";
}

/** Binaries that are built from one pinned Go module, which lives in `tools/go/<module>`. */
export interface GoBuild {
  module: string;
  /** Each binary's name, and the Go package that it is built from. */
  programs: Record<string, string>;
  /** Variables that the linker sets, for binaries that report their version. */
  stamps?: Record<string, string>;
  /** Scripts in the module's folder that go beside the binaries. */
  scripts?: string[];
  /** A file in the module's folder that is compiled in place of one in a dependency. */
  patch?: { dependency: string; replaces: string; file: string };
}

export interface GoSource extends Named {
  type: "go";
  builds: GoBuild[];
  /** On two cores, when what is built before it in a first run is in Go's cache. */
  estimateSeconds: number;
}

/** A folder of the dependency `from` of `tools/go/<module>`. Nothing is compiled for it. */
export interface GoFiles extends Named {
  type: "go-files";
  module: string;
  from: string;
  folder: string;
}

export type Download = Release | RepositoryFolder | ImageFile;
export type Fallback = CondaPackage | GoSource | GoFiles;
export type Source = Download | Fallback;

export function isDownload(source: Source): source is Download {
  return source.type === "download" || source.type === "repository" || source.type === "image";
}

/** Where a download comes from. */
export function addressOf(download: Download): string {
  return download.type === "image" ? download.image : download.url;
}

/** A source cannot supply a tool now, so the next one may be tried. A tool that is wrong is never this. */
export class UnavailableError extends ScalebedError {}
