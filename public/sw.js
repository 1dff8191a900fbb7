// Shows pushes and opens their requests. It caches nothing, since a stale card could mislead.

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

const UNREADABLE = { title: "Countersign", body: "Open the inbox to see what is waiting.", path: "/" };

function read(data) {
  try {
    return { ...UNREADABLE, ...data.json() };
  } catch {
    return UNREADABLE;
  }
}

// Every push must show something, or Safari ends the subscription. There are no buttons: a notification is too
// small to show what would be allowed.
self.addEventListener("push", (event) => {
  const { title, body, path, tag } = read(event.data);
  const options = { body, tag, icon: "/icon-192.png", badge: "/icon-badge.png", data: { path } };
  event.waitUntil(self.registration.showNotification(title, options));
});

/** A window that is open elsewhere may hold something half typed, so it is left as it is. */
async function show(path) {
  const windows = await self.clients.matchAll({ type: "window" });
  const there = windows.find(({ url }) => new URL(url).pathname === path);
  await (there ? there.focus() : self.clients.openWindow(path));
}

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data.path));
});

async function resubscribe({ oldSubscription, newSubscription }) {
  const subscription =
    newSubscription ?? (await self.registration.pushManager.subscribe(oldSubscription.options));
  const browserKey = new URL(self.location).searchParams.get("key");
  await fetch("/api/v1/notifications/channels/push", {
    method: "POST",
    headers: { "content-type": "application/json", "x-countersign-browser-key": browserKey },
    body: JSON.stringify({ ...subscription.toJSON(), label: "Renewed subscription" }),
  });
}

self.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(resubscribe(event)));
