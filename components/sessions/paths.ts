interface Target {
  machineId: string;
  id: string;
}

export const sessionPagePath = ({ machineId, id }: Target) =>
  `/sessions/${machineId}/${encodeURIComponent(id)}`;

export const sessionApiPath = ({ machineId, id }: Target) =>
  `/machines/${encodeURIComponent(machineId)}/sessions/${encodeURIComponent(id)}`;
