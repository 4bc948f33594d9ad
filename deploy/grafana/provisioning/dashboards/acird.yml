apiVersion: 1
providers:
  - name: acird
    type: file
    options: {path: /etc/grafana/dashboards}
