//go:build live

package live

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

func TestLivePostgreSQL(t *testing.T) {
	t.Parallel()
	server := livetest.StartPostgres(t)
	p := anyProviderProject(t, server.Env, "postgresql")
	requireObjects := func(password, limit, privileges string) {
		t.Helper()
		require.Equal(t, "shop_owner|"+limit+"|"+limit, server.Query(t,
			`select rolname, rolconnlimit, datconnlimit from pg_database join pg_roles r on r.oid = datdba where datname = 'shop'`))
		require.Equal(t, privileges, server.Query(t,
			`select string_agg(privilege_type, ',' order by privilege_type) from pg_database, aclexplode(datacl)
			where datname = 'shop' and grantee = 'shop_reader'::regrole`))
		require.Equal(t, "shop_owner", server.Query(t, "select current_user", "PGUSER=shop_owner", "PGDATABASE=shop", "PGPASSWORD="+password))
		p.RequireNotStored(password)
	}

	deploy(t, p, render(t, "postgresql.yaml", values{"password": "first-hush-hush", "limit": 5, "privileges": "[CONNECT]"}),
		creates("owner", "database", "reader", "grant"))
	requireObjects("first-hush-hush", "5", "CONNECT")

	deploy(t, p, render(t, "postgresql.yaml", values{"password": "second-hush-hush", "limit": 9, "privileges": "[TEMPORARY, CONNECT]"}),
		changes{"owner": "update", "database": "update", "grant": "update"})
	requireObjects("second-hush-hush", "9", "CONNECT,TEMPORARY")
	p.Refresh().Require(t, nil)

	server.Query(t, "alter database shop connection limit 2")
	p.Refresh().Require(t, changes{"database": "update"})
	p.Up().Require(t, changes{"database": "update"})
	requireObjects("second-hush-hush", "9", "CONNECT,TEMPORARY")

	// A grant has no import.
	imported := importInto(t, p, map[string]string{"reader": "shop_reader", "database": "shop"})
	require.Contains(t, imported, "connectionLimit: 9")

	require.Len(t, p.Destroy().Changes, 4)
	require.Empty(t, server.Query(t, `select datname from pg_database where datname = 'shop' union select rolname from pg_roles where rolname like 'shop%'`))
}
