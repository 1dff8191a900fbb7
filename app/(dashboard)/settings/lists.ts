import type { FleetMachine, Invitation, Member, Team } from "@/core/wire/accounts";
import { apiFromPage } from "../../api-from-page";

interface Items {
  people: Member;
  teams: Team;
  machines: FleetMachine;
  invitations: Invitation;
}

export const listOf = async <Name extends keyof Items>(name: Name) =>
  (await apiFromPage<{ items: Items[Name][] }>(`/${name}`)).items;
