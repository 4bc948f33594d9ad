# The full image has the C++ compiler that pycld2 needs on ARM.
FROM python:3.12 AS build
# Build with EXTRAS="[semantic]" for sentence embeddings, "[mcp]", "[opensearch]", "[browser]", or several.
ARG EXTRAS=""
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY shared shared
COPY services services
RUN python -m venv /opt/acird && /opt/acird/bin/pip install --no-cache-dir -c constraints.txt ".${EXTRAS}"

FROM python:3.12-slim
ARG EXTRAS=""
RUN case "$EXTRAS" in *browser*) \
      apt-get update && apt-get install -y --no-install-recommends chromium && rm -rf /var/lib/apt/lists/* ;; \
    esac
RUN useradd --uid 10001 --create-home acird && install -d -o acird /home/acird/data
COPY --from=build /opt/acird /opt/acird
ENV PATH=/opt/acird/bin:$PATH ACIRD_DATA=/home/acird/data HF_HOME=/home/acird/data/models OPENBLAS_NUM_THREADS=1
USER 10001
WORKDIR /home/acird
EXPOSE 8000
CMD ["acird", "serve", "--host", "0.0.0.0"]
