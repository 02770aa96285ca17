// Makes a step on the disk go wrong, through the library built from tests/faults.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { binary, isLinux, until } from "./home.js";

const modes = ["off", "watch", "kill", "fail once", "fail from now", "pause", "throw"];

/** The options of a test that uses `Faults`. */
export const needsFaults = { skip: !isLinux && "the library that injects faults is built only on Linux" };

export class Faults {
  /** Takes effect in the servers that `home` starts from now on, for the paths in it that begin with `watched`. */
  constructor(t, home, watched = "") {
    this.home = home;
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), "memoor-faults-"));
    t.after(() => fs.rmSync(this.folder, { recursive: true }));
    [this.control, this.log] = ["control", "log"].map((name) => path.join(this.folder, name));
    fs.writeFileSync(this.control, Buffer.alloc(256));
    fs.writeFileSync(this.log, "");
    Object.assign(home.env, {
      LD_PRELOAD: path.join(path.dirname(binary), "tests/libfaults.so"),
      ASAN_OPTIONS: "verify_asan_link_order=0",
      FAULTS_FOLDER: this.folder,
      FAULTS_WATCHED: path.join(home.folder, watched),
    });
  }

  /** Steps count from 1. With a `filter`, only those whose action and paths hold that text count. */
  arm(mode, step = 0, filter = "") {
    fs.truncateSync(this.log);
    const control = Buffer.alloc(256);
    control.set(Buffer.from(Int32Array.of(modes.indexOf(mode), step, this.home.server.pid).buffer));
    control.write(filter, 12);
    fs.writeFileSync(this.control, control, { flag: "r+" });
  }

  /** Waits until the program stands before the step of a "pause". Disarming it, or arming it anew, lets it go on. */
  paused() {
    return until(() => fs.readFileSync(this.control).readInt32LE(4) <= 0, "the step to pause at");
  }

  /** Gives whether the step was reached. */
  disarm() {
    fs.writeFileSync(this.control, Int32Array.of(0), { flag: "r+" });
    return fs.readFileSync(this.control).readInt32LE(4) <= 0;
  }

  /** What has been done since `arm`, with paths from the home folder. */
  steps() {
    return fs
      .readFileSync(this.log, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => {
        const [action, ...paths] = line.split("\t");
        const [file, target] = paths.map((whole) => whole && path.relative(this.home.folder, whole));
        return { action, file, target };
      });
  }
}
