# The team set-up. It needs one secret:
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
#   docker compose up --build
# With an NVIDIA GPU: docker compose --profile gpu up --build --scale train=0
name: clipjury

x-clipjury: &clipjury
  build: .
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgres://clipjury@postgres:5432/clipjury
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis:6379/0
    CLIPJURY_URL: ${CLIPJURY_URL:-http://localhost:8000}
  env_file:
    - path: .env
      required: false
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

x-train: &train
  <<: *clipjury
  command: [worker, train]
  shm_size: 2gb
  healthcheck:
    test: [CMD, clipjury, worker, train, --check]
    start_period: 1m

services:
  web:
    <<: *clipjury
    command: [serve, --host, 0.0.0.0, --no-workers]
    ports:
      - ${CLIPJURY_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz")
      start_period: 1m

  media:
    <<: *clipjury
    command: [worker, media]
    healthcheck:
      test: [CMD, clipjury, worker, media, --check]
      start_period: 1m

  train: *train

  train-gpu:
    <<: *train
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: clipjury
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, clipjury]
      interval: 5s

  # It only wakes the workers: the jobs are in PostgreSQL, so it needs no volume.
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
