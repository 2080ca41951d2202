# Lakegate with a PostgreSQL catalog, an S3 store and Prometheus. The three secrets go in docker/.env: see docs/operations.md.
name: lakegate

services:
  lakegate:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      LAKEGATE_PASSWORD: ${LAKEGATE_PASSWORD:?choose the password with which the user lake logs in}
      CATALOG_PASSWORD: ${CATALOG_PASSWORD:?choose a password for the catalog database}
      STORE_SECRET: ${STORE_SECRET:?choose a secret key for the S3 store}
    ports:
      - "127.0.0.1:5432:5432"
      - "127.0.0.1:8080:8080"
    volumes:
      - ./compose-lakegate.yaml:/etc/lakegate/lakegate.yaml:ro
      - data:/var/lib/lakegate
    depends_on:
      catalog:
        condition: service_healthy
      store:
        condition: service_healthy
    # Longer than limits.drain_timeout.
    stop_grace_period: 45s
    restart: unless-stopped

  catalog:
    image: postgres:15
    environment:
      POSTGRES_USER: lake
      POSTGRES_DB: lake
      POSTGRES_PASSWORD: ${CATALOG_PASSWORD:?choose a password for the catalog database}
    volumes:
      - catalog:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first start runs a temporary server on the Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lake]
      interval: 2s
      retries: 30
    restart: unless-stopped

  store:
    image: chrislusf/seaweedfs:4.18
    # Only the S3 gateway asks for a key, so the other parts stay on the container's loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -volume.max=0
      - -master.volumeSizeLimitMB=1024
    environment:
      AWS_ACCESS_KEY_ID: lake
      AWS_SECRET_ACCESS_KEY: ${STORE_SECRET:?choose a secret key for the S3 store}
    volumes:
      - store:/data
    healthcheck:
      # It also makes the bucket, which Lakegate does not.
      test:
        - CMD-SHELL
        - >-
          wget -q -O /dev/null http://127.0.0.1:8333/healthz
          && { wget -q -O /dev/null http://127.0.0.1:8888/buckets/lake/
          || echo 's3.bucket.create -name lake' | weed shell -master=127.0.0.1:9333; }
      interval: 5s
      retries: 30
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports:
      - "127.0.0.1:9090:9090"
    volumes:
      - ./compose-prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./monitoring:/etc/prometheus/monitoring:ro
      - metrics:/prometheus
    restart: unless-stopped

volumes:
  data:
  catalog:
  store:
  metrics:
