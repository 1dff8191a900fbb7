import type { Server } from "socket.io";
import type { Accounts } from "./accounts/accounts";
import type { LogFollower } from "./audit/follower";
import type { Config } from "./config";
import type { Database } from "./database/client";
import type { Route } from "./http/route";

/** What one running server has. State of a feature's own goes through `perService`. */
export interface Service {
  config: Config;
  database: Database;
  log: LogFollower;
  accounts: Accounts;
  io: Server;
}

export type Stop = () => void | Promise<void>;

/** A part of the product: its routes, and what it runs in the background. */
export interface Feature {
  routes?: Route[];
  start?(service: Service): Stop | undefined | Promise<Stop | undefined>;
}

/** State that is made on first use, once for each server in the process. */
export function perService<State>(create: (service: Service) => State): (service: Service) => State {
  const states = new WeakMap<Service, State>();
  return (service) => {
    let state = states.get(service);
    if (state === undefined) {
      state = create(service);
      states.set(service, state);
    }
    return state;
  };
}

/** Stops in the reverse of the order given. Stopping twice does nothing more. */
export const stopAll = (stops: Stop[]) => async (): Promise<void> => {
  for (const stop of stops.splice(0).reverse()) await stop();
};
