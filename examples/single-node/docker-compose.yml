# Muster on one node, with its embedded NATS server.
#
# There are no default secrets. Make them once, in this folder, then start:
#
#   (umask 077; for role in GAME OBSERVER ADMIN; do
#     echo "MUSTER_${role}_TOKEN=$(openssl rand -hex 24)"
#   done > .env)
#   docker compose up --build --wait
#
# A game server connects to nats://TOKEN@127.0.0.1:4222, or sends its token to
# HTTP on 8420.

name: muster-single-node

services:
  muster:
    build: ../..
    command: [serve, --listen, "0.0.0.0:4222", --http, "0.0.0.0:8420", --data, /data]
    environment:
      MUSTER_GAME_TOKEN: ${MUSTER_GAME_TOKEN:?see the top of docker-compose.yml}
      MUSTER_OBSERVER_TOKEN: ${MUSTER_OBSERVER_TOKEN:?see the top of docker-compose.yml}
      MUSTER_ADMIN_TOKEN: ${MUSTER_ADMIN_TOKEN:?see the top of docker-compose.yml}
    ports: ["127.0.0.1:4222:4222", "127.0.0.1:8420:8420"]
    volumes: ["data:/data"]
    restart: unless-stopped
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, muster, health]
      interval: 5s
      timeout: 3s
      retries: 6
      start_period: 60s

volumes:
  data:
