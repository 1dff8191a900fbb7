# Countersign, its database and an HTTPS proxy. Its settings are in `.env`, beside this file: see docs/operating.md.

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: { driver: local }

services:
  countersign:
    <<: *confined
    build: ..
    init: true
    stop_grace_period: 15s
    env_file: .env
    environment:
      COUNTERSIGN_PUBLIC_URL: https://${COUNTERSIGN_DOMAIN:?Set it in .env to the host name}
      COUNTERSIGN_TRUSTED_PROXIES: &proxy-address 172.29.87.2
      DATABASE_URL: postgresql://countersign@postgres/countersign
      # Apart from the address, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env to a long random password}
    volumes: ["keys:/var/lib/countersign"]
    tmpfs: [/tmp]
    networks: [front, database]
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    <<: *confined
    image: postgres:17
    user: postgres
    shm_size: 256mb
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    # A failed statement's text and rows can hold what an agent sent.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    volumes: ["database:/var/lib/postgresql/data"]
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    networks: [database]
    healthcheck:
      # Over TCP, since the image sets a new database up through its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=countersign]
      interval: 5s
      start_period: 60s

  proxy:
    <<: *confined
    image: caddy:2
    cap_add: [NET_BIND_SERVICE]
    environment:
      COUNTERSIGN_DOMAIN: ${COUNTERSIGN_DOMAIN}
      COUNTERSIGN_UPSTREAM: countersign:4870
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    tmpfs: [/config]
    networks:
      front: { ipv4_address: *proxy-address }

networks:
  front:
    ipam:
      config: [{ subnet: 172.29.87.0/24, ip_range: 172.29.87.128/25 }]
  database: { internal: true }

volumes:
  keys: { name: countersign-keys }
  database: { name: countersign-database }
  certificates: { name: countersign-certificates }
