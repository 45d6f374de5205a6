package store

import (
	"context"
	"database/sql/driver"

	"modernc.org/sqlite"
)

// maxKeptStatements is several times what the busiest connection uses, apart from searches.
const maxKeptStatements = 64

// A connector opens connections that keep their prepared statements. The driver
// alone parses a statement each time, which takes longer than running most of ours.
type connector string

func (connector) Driver() driver.Driver { return new(sqlite.Driver) }

func (name connector) Connect(context.Context) (driver.Conn, error) {
	opened, err := name.Driver().Open(string(name))
	if err != nil {
		return nil, err
	}
	return &keepingConn{opened.(sqliteConn), map[string]statement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// A keepingConn needs no lock, because database/sql uses a connection and its rows one call at a time.
type keepingConn struct {
	sqliteConn
	idle map[string]statement // by their text
}

func (c *keepingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	stmt, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := stmt.ExecContext(ctx, args)
	c.giveBack(query, stmt, err)
	return result, err
}

func (c *keepingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	stmt, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := stmt.QueryContext(ctx, args)
	if err != nil {
		c.giveBack(query, stmt, err)
		return nil, err
	}
	return &openRows{rows, c, query, stmt}, nil
}

// take leaves the statement out of idle while it runs, so that a query may be repeated inside its own rows.
func (c *keepingConn) take(ctx context.Context, query string) (statement, error) {
	if stmt, ok := c.idle[query]; ok {
		delete(c.idle, query)
		return stmt, nil
	}
	stmt, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.(statement), nil
}

func (c *keepingConn) giveBack(query string, stmt statement, failure error) {
	if failure != nil || c.idle[query] != nil {
		_ = stmt.Close() // it could only repeat the failure
		return
	}
	if len(c.idle) == maxKeptStatements {
		c.closeIdle()
	}
	c.idle[query] = stmt
}

func (c *keepingConn) closeIdle() {
	for _, stmt := range c.idle {
		_ = stmt.Close() // its last run did not fail
	}
	clear(c.idle)
}

func (c *keepingConn) Close() error {
	c.closeIdle()
	return c.sqliteConn.Close()
}

// openRows hold their statement until they are closed.
type openRows struct {
	driver.Rows
	conn  *keepingConn
	query string
	stmt  statement
}

func (r *openRows) Close() error {
	err := r.Rows.Close()
	r.conn.giveBack(r.query, r.stmt, err)
	return err
}
