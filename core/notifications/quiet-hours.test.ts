import fc from "fast-check";
import { expect, test } from "vitest";
import { heldUntil } from "./quiet-hours";

const night = { from: "22:00", until: "07:00", timeZone: "Europe/London", exceptUrgent: false };

function release(hours, start, event = "waiting") {
  let now = new Date(start);
  for (let held = heldUntil(hours, event, now); held; held = heldUntil(hours, event, now)) now = held;
  return now.toISOString();
}

test.each([
  ["by day", "2027-01-10T12:00:00.000Z", "2027-01-10T12:00:00.000Z"],
  ["from the first minute", "2027-01-10T22:00:00.000Z", "2027-01-11T07:00:00.000Z"],
  ["just after midnight", "2027-01-11T00:05:30.000Z", "2027-01-11T07:00:00.000Z"],
  ["as the clocks go forward", "2027-03-27T23:00:00.000Z", "2027-03-28T06:00:00.000Z"],
  ["as the clocks go back", "2027-10-30T23:00:00.000Z", "2027-10-31T07:00:00.000Z"],
])("news that comes %s is released on time", (_, start, end) => {
  expect(release(night, start)).toBe(end);
});

test("an escalation comes through only where the person allows it", () => {
  const now = "2027-01-10T23:00:00.000Z";
  expect(release({ ...night, exceptUrgent: true }, now, "escalated")).toBe(now);
  expect(release({ ...night, exceptUrgent: true }, now, "waiting")).not.toBe(now);
  expect(release(night, now, "escalated")).not.toBe(now);
});

test("a hold always ends later, and within the hour", () => {
  const time = fc.date({ noInvalidDate: true, min: new Date(0), max: new Date(4e12) });
  const timeOfDay = time.map((date) => date.toISOString().slice(11, 16));
  const timeZone = fc.constantFrom("UTC", "Asia/Kathmandu", "America/St_Johns", "Australia/Lord_Howe");
  fc.assert(
    fc.property(timeOfDay, timeOfDay, timeZone, time, (from, until, timeZone, now) => {
      const held = heldUntil({ ...night, from, until, timeZone }, "waiting", now);
      return !held || (held > now && held.getTime() - now.getTime() <= 3_600_000);
    }),
    { seed: 1 },
  );
});
