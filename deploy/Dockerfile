# `make image` gathers the files and builds this. It pulls nothing.
FROM scratch
COPY system/ /
COPY --chown=65532:65532 volumes/ /
USER 65532:65532
ENV PATH=/usr/local/bin:/bin SLUICE_LISTEN=:8080 SLUICE_DATA_DIR=/data TMPDIR=/spool
EXPOSE 8080
ENTRYPOINT ["sluice"]
CMD ["serve"]
