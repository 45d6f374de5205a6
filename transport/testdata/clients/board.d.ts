// Code generated from the router. DO NOT EDIT.

export interface Procedures {
  /** Wait. */
  "hold.read": {
    kind: "query";
    input: Record<string, never>;
    output: string;
  };
  /** Wait. */
  "hold.write": {
    kind: "mutation";
    input: Record<string, never>;
    output: string;
  };
  /** List the notes. */
  "notes.list": {
    kind: "query";
    input: Record<string, never>;
    output: {
      notes: Array<string>;
    };
  };
  /** Post a note. */
  "notes.post": {
    kind: "mutation";
    input: {
      /** What the note says. *\/ */
      text: string;
      tone?: "calm" | "loud";
    };
    output: number;
  };
  "notes.watch": {
    kind: "subscription";
    input: {
      lastEventId?: string;
      until?: number;
    };
    output: {
      /** What the note says. *\/ */
      text: string;
      tone?: "calm" | "loud";
    };
  };
  "sign-in": {
    kind: "mutation";
    input: {
      token?: string;
    };
    output: boolean;
  };
  /** Name the process and the caller. */
  "whoami": {
    kind: "query";
    input: Record<string, never>;
    output: string;
  };
}

type Tree = {
  hold: {
    read: Procedure<"hold.read">;
    write: Procedure<"hold.write">;
  };
  notes: {
    list: Procedure<"notes.list">;
    post: Procedure<"notes.post">;
    watch: Procedure<"notes.watch">;
  };
  "sign-in": Procedure<"sign-in">;
  whoami: Procedure<"whoami">;
};

export type Path = keyof Procedures;
export type Kind = "query" | "mutation" | "subscription";
export type PathOf<K extends Kind> = { [P in Path]: Procedures[P]["kind"] extends K ? P : never }[Path];
export type Input<P extends Path> = Procedures[P]["input"];
export type Output<P extends Path> = Procedures[P]["output"];

export interface ErrorShape {
  message: string;
  code: number;
  data: { code: string; httpStatus: number; path?: string };
}

// The rest has the structure of a router of @trpc/server 11, so that @trpc/client accepts it.

type Delivered<P extends Path> = Procedures[P]["kind"] extends "subscription"
  ? AsyncIterable<Resumes<P> extends true ? { id: string; data: Output<P> } : Output<P>>
  : Output<P>;

type Resumes<P extends Path> = string extends keyof Input<P> ? false : "lastEventId" extends keyof Input<P> ? true : false;

interface Procedure<P extends Path> {
  _def: {
    $types: { input: {} extends Input<P> ? Input<P> | undefined : Input<P>; output: Delivered<P>; errorShape: never };
    procedure: true;
    type: Procedures[P]["kind"];
    meta: unknown;
    experimental_caller: boolean;
    inputs: any[];
  };
  meta: unknown;
  (opts: any): Promise<Delivered<P>>;
}

export type AppRouter = Tree & {
  _def: {
    _config: {
      $types: { ctx: object; meta: object; errorShape: ErrorShape; transformer: false };
      transformer: any;
      errorFormatter: any;
      allowOutsideOfServer: boolean;
      isServer: boolean;
      isDev: boolean;
      pathSeparator: any;
    };
    router: true;
    procedures: Tree;
    record: Tree;
    lazy: {};
  };
  createCaller: any;
};
