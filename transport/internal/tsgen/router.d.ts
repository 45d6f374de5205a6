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
