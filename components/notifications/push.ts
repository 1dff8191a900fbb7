import { api } from "@/components/api";
import { browserKey } from "@/components/browser-key";
import type { AddedChannel } from "@/core/wire/notifications";

const CHANNEL_KEY = "countersign.push-channel";

// Android names Linux first.
const deviceName = () =>
  ["iPhone", "iPad", "Android", "Mac", "Windows", "Linux"].find((name) => navigator.userAgent.includes(name));

// An iPad calls itself a Mac.
const isAppleTouch = () => /iPhone|iPad|Mac/.test(navigator.userAgent) && navigator.maxTouchPoints > 1;

/** Why this browser cannot subscribe, in words that say what to do. */
export function obstacleToPush(): string | undefined {
  if (!isSecureContext) return "Push needs HTTPS. “Set up a phone” shows the ways to get it.";
  if (!("PushManager" in window)) {
    return isAppleTouch()
      ? "For push on this device, tap Share and then Add to Home Screen, and open Countersign from there."
      : "This browser has no push notifications.";
  }
  if (Notification.permission === "denied")
    return "This browser blocks notifications. Allow them in its site settings.";
  return undefined;
}

/** The channel that this browser last added, if it may still show notifications. */
export const ownChannelId = (): string | null =>
  Notification.permission === "granted" ? localStorage.getItem(CHANNEL_KEY) : null;

/** Call it straight from a tap: iOS asks for permission at no other time. */
export async function subscribeToPush(): Promise<void> {
  if ((await Notification.requestPermission()) !== "granted")
    throw new Error("Notifications were not allowed.");
  // A service worker cannot read the page's storage.
  await navigator.serviceWorker.register(`/sw.js?key=${browserKey() ?? ""}`);
  const { pushManager } = await navigator.serviceWorker.ready;
  const { publicKey } = await api<{ publicKey: string }>("GET", "/notifications/push/key");
  // An old subscription may be dead, or made for another key.
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({
    userVisibleOnly: true,
    applicationServerKey: publicKey,
  });
  const body = { ...subscription.toJSON(), label: deviceName() ?? "Browser" };
  const { id } = await api<AddedChannel>("POST", "/notifications/channels/push", body);
  const earlier = localStorage.getItem(CHANNEL_KEY);
  localStorage.setItem(CHANNEL_KEY, id);
  // It may be gone already, or somebody else's.
  if (earlier) await api("DELETE", `/notifications/channels/${earlier}`).catch(() => {});
}
