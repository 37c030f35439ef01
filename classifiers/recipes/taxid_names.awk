# Turn a tool's taxids into a table of names, a column per rank. The files are nodes.dmp, names.dmp and the
# tool's table, whose columns `query` and `taxid` are read. The taxdump's root is 1, and 0 is no call.
BEGIN {
    FS = OFS = "\t"
    width = gsub(",", "\t", ranks) + 1
    print "query_id", ranks
}
FILENAME == ARGV[1] { parent[$1] = $3; next }
FILENAME == ARGV[2] { name[$1] = $3; next }
{
    names = ""
    depth = 0
    for (node = $taxid; node > 1; node = parent[node]) {
        names = "\t" name[node] names
        depth++
    }
    while (depth++ < width) names = names "\t"
    print $query names
}
