#!/bin/sh
# An --evaluator that costs no install: it gives the report beside it, under the name asked for.
# The name says how it behaves.
here=$(dirname "$0")
if [ "$1" = doctor ]; then
    [ ! -e "$here/broken" ] && exit
    echo "FAILED  sandbox: it does not start"
    exit 4
fi
name=${5#npm:}
name=${name%@*}
echo "$name" >>"$here/begun"
env >"$here/environment"
case $name in
fatal)
    kill -s KILL "$PPID"
    exit
    ;;
slow*) while [ -e "$here/hold" ] && kill -0 "$PPID"; do sleep 0.05; done ;;
esac
sed "s/PACKAGE/$name/g" "$here/report.json"
