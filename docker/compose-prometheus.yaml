# The configuration that compose.yaml mounts in the service "prometheus".
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [monitoring/alerts.yaml]

scrape_configs:
  - job_name: lakegate
    static_configs:
      - targets: ["lakegate:8080"]
