import { expect, test } from "vitest";
import { Preferences, Routing } from "../wire/notifications";
import { appointmentsFor } from "./audience";

const person = (id, traits = {}) => ({
  id,
  name: id,
  role: "reviewer",
  teamIds: ["shop"],
  groups: [],
  reachable: true,
  preferences: Preferences.parse({}),
  ...traits,
});
const [owner, mate] = [person("owner"), person("mate")];
const distantAdmin = person("admin", { role: "admin", teamIds: [] });
const waits = (waitSeconds) => ({ preferences: Preferences.parse({ waitSeconds }) });
const review = (terms) => ({ reviews: [{ approvals: 1, ...terms }] });

test.each([
  ["the owner has a head start", [owner, mate, distantAdmin], {}, { owner: 0, mate: 60 }],
  ["it counts from when the owner hears", [person("owner", waits(30)), mate], {}, { owner: 30, mate: 90 }],
  ["a longer wait of one's own holds", [owner, person("mate", waits(100))], {}, { owner: 0, mate: 100 }],
  [
    "nobody waits for an unreachable owner",
    [{ ...owner, reachable: false }, mate],
    {},
    { owner: 0, mate: 0 },
  ],
  ["nor for one who cannot decide", [{ ...owner, role: "auditor" }, mate], {}, { mate: 0 }],
  ["nor for one who is excluded", [owner, mate], review({ excludeOwner: true }), { mate: 0 }],
  ["nor where two must approve", [owner, mate], review({ approvals: 2 }), { owner: 0, mate: 0 }],
  ["an admin stands in for an empty team", [distantAdmin], {}, { admin: 0 }],
  ["and for one too small", [mate, distantAdmin], review({ approvals: 2 }), { mate: 0, admin: 0 }],
  ["an empty group does not leave it unheard", [mate], review({ from: "platform" }), { mate: 0 }],
  [
    "a voter is not asked again",
    [owner, mate],
    { ...review({ approvals: 2 }), votes: [{ personId: "mate" }] },
    { owner: 0 },
  ],
])("%s", (_, people, progress, expected) => {
  const record = { teamId: "shop", machine: { id: "laptop", ownerId: "owner" }, progress };
  const appointments = appointmentsFor(record, { people, routing: Routing.parse({}) }, new Date(0));
  expect(Object.fromEntries(appointments.map((made) => [made.personId, made.afterSeconds]))).toEqual(
    expected,
  );
});
