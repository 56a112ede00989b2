#!/usr/bin/env bash
# Usage: tool.sh NAME
# Prints the path of a program that the deployment checks need: the one on PATH, or
# else conda-forge's, which it installs into $STACK_TOOLS (.tools).
set -euo pipefail

name=$1
if type -P "$name"; then exit; fi
case $name in
  kube-apiserver) package=kubernetes-server=1.34.3 ;;
  kubectl) package=kubernetes-client=1.34.3 ;;
  etcd) package=etcd=3.4.16 ;;
  docker-compose) package=docker-compose=5.5.1 ;;
  vault) package=vault=2.0.1 ;;
  # conda-forge's Prometheus lacks promtool.
  prometheus | promtool) echo "$name is not on PATH; install Prometheus (on Debian, the package prometheus)" >&2 && exit 1 ;;
  *) echo "tool.sh does not know $name" >&2 && exit 2 ;;
esac

prefix=${STACK_TOOLS:-$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.tools}/${package/=/-}
if [[ ! -f $prefix/.installed ]]; then
  command -v micromamba >/dev/null || { echo "$name is not on PATH; install it, or micromamba, which fetches it" >&2 && exit 1; }
  echo "Installing $package into $prefix" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2
  touch "$prefix/.installed"
fi
echo "$prefix/bin/$name"
