export interface ServeOptions {
  port: number;
  host: string;
  dataDir: string;
  databaseUrl: string;
  /** The address that people and agents use, when it is not the one listened on. */
  publicUrl?: string;
}

export interface Config extends ServeOptions {
  /** Without a trailing slash. */
  publicUrl: string;
  /** Host settings come from here and never from the web. */
  env: NodeJS.ProcessEnv;
}
