"use client";

import { useState } from "react";
import { api } from "@/components/api";
import { useCatchUp, useLiveEvent } from "@/components/shell/live";
import { useWaitingCount } from "@/components/shell/waiting-count";
import { ButtonLink } from "@/components/ui/button";
import { type Card, type Standing, withNews } from "@/core/card/card";
import { RequestCard } from "./request-card";
import { Viewers } from "./viewers";

export function LiveRequest({ initial }: { initial: Card }) {
  const [card, setCard] = useState(initial);
  const waiting = useWaitingCount();
  const apply = (news: Standing) => news.id === card.id && setCard((known) => withNews(known, news));

  useLiveEvent("card", apply);
  useLiveEvent("standing", apply);
  useCatchUp(async () => apply(await api<Card>("GET", `/cards/${card.id}`)));

  return (
    <Viewers open={card.id}>
      <RequestCard card={card} expanded onAnswer={({ standing }) => apply(standing)} />
      {card.status !== "pending" && waiting > 0 && (
        <ButtonLink href="/" size="large" className="mt-3 w-full">
          Go to the inbox: {waiting} waiting
        </ButtonLink>
      )}
    </Viewers>
  );
}
